"""The soak's cluster: its nodes, queues and quotas."""

from collections.abc import Iterable

GPUS_PER_NODE = 8
GRACE = {"medium": 2, "shared-low": 3}  # seconds
BASE = ["high", "medium", "low"]
CLASSES: dict[str, list[str]] = {
    "main": BASE,
    "research": BASE,
    "passing": BASE,  # created and deleted during the run
    "shared": ["shared-medium", "shared-low"],
    "shared-cluster": ["shared-cluster"],
    "plain": [],  # not managed
}


def hostlist(nodes: Iterable[int]) -> str:
    return ",".join(f"n{node}" for node in nodes)


class Layout:
    """Odd nodes have A100s and even nodes H100s. The two base queues overlap."""

    def __init__(self, count: int, longest_run: float) -> None:
        self.longest_run = longest_run  # of a job, in seconds
        self.nodes = list(range(1, count + 1))
        half = count // 2
        self.queues = {
            "main": self.nodes[: half + 1],
            "research": self.nodes[half - 1 :],
            "shared": self.nodes[1:-1],
            "shared-cluster": self.nodes,
            "plain": self.nodes[-2:],
        }
        self.passing = self.nodes[half - 2 : half + 2]
        self.reserved = self.nodes[:1]
        self.quota = GPUS_PER_NODE * half * 3 // 4  # of research, to begin with
        self.by_type = {"a100": self.nodes[0::2], "h100": self.nodes[1::2]}

    def sandbox_options(self) -> list[str]:
        return [
            *(
                f"--nodes={hostlist([node])} Gres=gpu:{gpu}:{GPUS_PER_NODE} Features={gpu}"
                for node in self.nodes
                for gpu, nodes in self.by_type.items()
                if node in nodes
            ),
            *(
                f"--partition={queue} Nodes={hostlist(nodes)}"
                f" AllowQos={','.join(CLASSES[queue]) or 'ALL'}"
                for queue, nodes in self.queues.items()
            ),
            f"--sclass=Queue=research GPUs={self.quota}",
            "--conf=Licenses=solver:2",
            "--conf=MinJobAge=60",  # no job is purged between two looks
        ]
