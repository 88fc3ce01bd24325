"""The engines that run SQL."""
