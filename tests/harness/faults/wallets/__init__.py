"""The part of a fault run in which players have wallets. They play in an app of their own."""
