"""What a cluster serves: its resources and their versions, and the settings that choose them."""
