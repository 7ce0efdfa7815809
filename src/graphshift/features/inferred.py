"""The column `inferred`: an environment for each training graph, found from its shape alone."""

import sys

import numpy as np

from graphshift.features.base import Computed, Derivation, Split
from graphshift.graphs.store import GraphStore
from graphshift.shift.descriptors import describe

NOT_TRAINING = -1


class Inferred(Derivation):
    name = "inferred"
    reads_split = True

    @staticmethod
    def compute(settings: Derivation.Settings, store: GraphStore, split: Split) -> Computed:
        # Planning imports this file, and should not wait for scikit-learn.
        from graphshift.shift.environments import Environments, agreement_with_columns

        train = split["train"]
        descriptors = describe(store, train)
        environments = Environments.of(descriptors)
        values = np.full((len(store), 1), NOT_TRAINING)
        values[train, 0] = found = environments.assign(descriptors)
        if environments.count == 1:
            print(
                "warning: the training graphs form one cluster by shape, so `environments: inferred` has nothing to "
                "compare. Name a column of the data instead.",
                file=sys.stderr,
            )
        metrics = {"environments": environments.count, "floor_share": environments.floor_share}
        metrics |= {f"share/{number + 1}": share for number, share in enumerate(np.bincount(found) / len(found))}
        metrics |= {f"ari/{name}": index for name, index in agreement_with_columns(store, train, found).items()}
        return Computed.features("graph", values, [environments.count], **metrics)
