"""The Extract page, and the end-to-end panel of Errors."""
