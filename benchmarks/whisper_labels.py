"""Word error of the model-labelled transcripts in a VidTIMIT project, against the true prompts."""

from pathlib import Path

import jiwer

from common import enter_project, row
from lipscribe import layout
from lipscribe.corpora.manifest import read_manifest
from lipscribe.corpora.vidtimit import read_prompts

if __name__ == "__main__":
    prompts = read_prompts(enter_project(__doc__, prompts=Path("prompts.txt")).prompts)
    labelled = [found for found in read_manifest(layout.MANIFEST) if found.model_labelled]
    said = [" ".join(prompts[found.phrase]) for found in labelled]
    error = jiwer.wer(said, [" ".join(found.words) for found in labelled])
    row(
        f"{len(labelled)} model-labelled recordings",
        f"{len(' '.join(said).split())} words",
        f"{error:.1%}",
    )
