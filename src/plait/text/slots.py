"""Characters that stand in for text that must come through translation unchanged.

They are Unicode noncharacters, which the standard sets aside for a program's inner use.
"""

NUMBER_SLOTS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"
OTHER_SLOTS = "\ufdd6\ufdd7\ufdd8\ufdd9\ufdda\ufddb"
SLOTS = NUMBER_SLOTS + OTHER_SLOTS
