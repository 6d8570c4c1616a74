"""The comments of a YAML document that is printed anew, where Go's YAML library puts them."""
