"""From text as people write it to sentences that a system can translate, and back."""
