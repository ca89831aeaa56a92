"""Probes: small models that name the relation by which each word hangs from its head."""
