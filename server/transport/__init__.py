"""From the socket to the routes: TLS, a short way for plain requests, and aiohttp for all others."""
