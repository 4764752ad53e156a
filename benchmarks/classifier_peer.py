"""XGB-Graph, the leader of GADBench (Tang and others, 2023)."""

import numpy as np
from scipy import sparse
from xgboost import XGBClassifier


def xgb_graph(graph):
    """Default XGBoost with balanced classes on [X, PX, P²X], where P is the mean over a node and
    its neighbours. X is three log degrees where there are no numeric features."""
    count = graph.node_count
    links = sparse.csr_array(
        (np.ones(len(graph.source)), (graph.source, graph.target)), (count,) * 2
    )
    both = ((links + links.T + sparse.eye_array(count)) > 0).astype(np.float32)
    mean = sparse.diags_array(1 / both.sum(axis=1)) @ both
    if "features" in graph.features:
        own = graph.features["features"]
        own = own.toarray() if sparse.issparse(own) else np.stack(own)
    else:
        own = np.log1p(
            np.column_stack([links.sum(axis=0), links.sum(axis=1), both.sum(axis=1) - 1])
        )
    near = mean @ own
    values, known = np.hstack([own, near, mean @ near]), ~np.isnan(graph.truth)
    truth = graph.truth[known]
    model = XGBClassifier(scale_pos_weight=(truth == 0).sum() / truth.sum())
    return model.fit(values[known], truth).predict_proba(values)[:, 1]
