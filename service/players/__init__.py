"""Players who last beyond one table: their tokens, wallets and ranks, and guests."""
