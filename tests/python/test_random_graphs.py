"""Random chains of operators: ONNX Runtime against our references."""

import pytest

from random_graphs.chains import Chain
from random_graphs.judge import AGREES, WRONG, judge

BATCH = 100


@pytest.mark.parametrize("first", range(0, 400, BATCH))
def test_random_graphs_agree(first, tmp_path):
    chains = [Chain(seed, tmp_path) for seed in range(first, first + BATCH)]
    verdicts = {chain: judge(chain, tmp_path) for chain in chains}

    wrong = [f"{why}\n{chain}" for chain, (verdict, why) in verdicts.items() if verdict == WRONG]
    assert not wrong, "\n".join(wrong)
    assert sum(verdict == AGREES for verdict, _ in verdicts.values()) >= 0.95 * BATCH
