"""Graph attention over dependency trees."""
