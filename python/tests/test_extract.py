import random
from pathlib import Path

import pytest

import randlab


def test_noise_is_hashed_and_a_false_claim_is_refused(tmp_path: Path) -> None:
    noise = random.Random(1).randbytes(125_000)
    seed, out = tmp_path / "seed.bin", tmp_path / "bits.bin"
    seed.write_bytes(random.Random(2).randbytes(2000))

    refused = randlab.extract(noise, bit_width=1, claim=0.99, seed_file=seed, out=out)
    assert (refused.verdict, out.exists()) == ("fail", False)

    found = randlab.extract(noise, bit_width=1, claim=0.5, seed_file=seed, out=out)
    assert (found.verdict, found.summary["block_output_bits"]) == ("pass", 3904)
    assert found.output_bytes == out.stat().st_size == 122 * 488

    with pytest.raises(randlab.RequestError, match="too short"):
        randlab.extract(noise, bit_width=1, claim=0.1, seed_file=seed, out=out)
