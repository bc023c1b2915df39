"""For `spacy train --code`: two settings that more than halve the training time."""

import gc

from thinc.api import NumpyOps, set_current_ops

set_current_ops(NumpyOps(use_blis=False))
gc.set_threshold(200_000)  # each full collection walks the whole corpus
