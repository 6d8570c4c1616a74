"""JSON patch, merge patch and strategic merge patch. Results may share parts with the inputs, which never change."""
