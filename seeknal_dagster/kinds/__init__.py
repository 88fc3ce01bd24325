"""What building each kind of node means. A new kind is one file, and one line in `registry`."""
