"""What the API's objects mean in the network of sandboxed pods: Services, host ports and DNS names."""
