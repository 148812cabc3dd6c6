"""What stands between a user's arrays and a network: checks, priors and scaling."""
