"""A reader for each file format. `recognise.read_file` picks among them."""
