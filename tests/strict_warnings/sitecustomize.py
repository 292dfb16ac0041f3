"""Python runs this at its start. Whatever lipscribe uses that is deprecated is then an error."""

import warnings

for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
    warnings.filterwarnings("error", category=category, module="lipscribe")
