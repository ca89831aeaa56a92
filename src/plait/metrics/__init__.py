"""Translation quality: one metric a file, and the tests of significance that serve them all."""
