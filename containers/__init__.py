"""What containers do. It knows processes, files and sockets, not the API."""
