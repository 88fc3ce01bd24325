"""The steps that come with the product. The registry imports each when a project names it."""
