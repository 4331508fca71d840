"""What is carried from one window or session into the next."""
