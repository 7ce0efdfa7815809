import gzip
import math
import struct
from collections import Counter

import numpy as np
import pytest
import torch
from skimage.measure import regionprops
from skimage.segmentation import slic

from graphshift.datasets import mnist75sp
from graphshift.datasets.building.download import fetch
from graphshift.datasets.building.superpixels import connect, describe, segment
from graphshift.datasets.mnist75sp import MNIST75sp, read_mnist, split_images
from graphshift.errors import UserError
from graphshift.graphs.store import write_store
from graphshift.settings.checking import parse


def source(**settings):
    return MNIST75sp(MNIST75sp.Settings(**{"scale": 0.002, **settings}))


def plain_segments(image):
    """Every request in turn, with the seed counts of a 28 by 28 image written out."""
    for request in range(95, 49, -1):
        factor = (81 if request >= 65 else 49) / request
        limits = {"min_size_factor": 0.5 * factor + 1e-9, "max_size_factor": 3 * factor + 1e-9}
        labels = slic(image, request, compactness=0.25, channel_axis=None, start_label=0, **limits)
        if len(np.unique(labels)) <= 75:
            return labels
    raise AssertionError("no request fits")


def test_features_equal_region_properties():
    image = np.random.default_rng(0).random((28, 28))
    labels = segment(image)
    expected = [(r.intensity_mean, r.centroid[0] / 28, r.centroid[1] / 28) for r in regionprops(labels + 1, image)]
    np.testing.assert_allclose(describe(image, labels), expected)


def test_edges_join_near_centroids_with_a_weight_that_falls_with_plain_distance():
    # The weight is 0.1 at a distance of 0.2273.
    edge_index, weights = connect(np.array([[0, 0], [0.06, 0.08], [0.06, 0.307], [0.06, 0.535]]))
    assert edge_index.T.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
    np.testing.assert_allclose(weights, [0.36305, 0.36305, 0.10026, 0.10026], atol=1e-5)


def test_the_split_is_the_published_one_and_no_image_is_used_twice():
    parts = split_images()
    order = torch.randperm(60_000, generator=torch.Generator().manual_seed(0)).tolist()
    assert (parts["train"], parts["val"]) == (order[:20_000], order[55_000:])
    assert parts["test"] == list(range(60_000, 70_000))
    assert len(set(parts["id_test"]) & set(order[20_000:55_000])) == len(parts["id_test"]) == 5_000


def test_the_reader_joins_the_training_and_test_files(tmp_path):
    images = np.random.default_rng(0).integers(256, size=(5, 28, 28), dtype=np.uint8)
    digits = np.array([3, 1, 4, 1, 5], np.uint8)
    for prefix, rows in (("train", slice(3)), ("t10k", slice(3, 5))):
        for content, magic, array in (("images-idx3", 2051, images[rows]), ("labels-idx1", 2049, digits[rows])):
            header = struct.pack(f">{array.ndim + 1}I", magic, *array.shape)
            (tmp_path / f"{prefix}-{content}-ubyte.gz").write_bytes(gzip.compress(header + array.tobytes()))
    np.testing.assert_equal(read_mnist(tmp_path), (images, digits))


@pytest.mark.parametrize(("setting", "value"), [("scale", 0), ("scale", 2), ("noise", -1)])
def test_a_setting_out_of_range_is_named(setting, value):
    with pytest.raises(UserError, match=f"digits.{setting}"):
        parse(MNIST75sp.Settings, {setting: value}, "digits")


def test_the_mirror_has_every_upstream_file(mirror, tmp_path):
    for upstream in MNIST75sp.upstream:
        assert all((mirror / name).is_file() for name in upstream.files)  # or `fetch` would go online
        fetch(upstream, tmp_path)
    assert read_mnist(tmp_path / "mnist")[0].shape == (70_000, 28, 28)


def test_skipping_requests_changes_no_segment_and_the_size_is_the_published_one(mirror):
    images = read_mnist(mirror / "mnist")[0][:300] / 255
    segments = [segment(image) for image in images]
    np.testing.assert_equal(segments[:40], [plain_segments(image) for image in images[:40]])
    # The published graphs have 70.6 nodes on average; without the correction these would have 67.5.
    assert np.mean([labels.max() + 1 for labels in segments]) == pytest.approx(70.6, abs=1)


def test_a_graph_is_its_image_with_shuffled_nodes(mirror, tmp_path):
    store = write_store(tmp_path / "store", source().schema(), source().graphs(mirror, tmp_path / "scratch"))
    assert Counter(store.graph(number).part for number in range(len(store))) == Counter(
        train=40, val=10, test=20, id_test=10
    )
    images, digits = read_mnist(mirror / "mnist")
    for part in ("train", "val", "id_test"):
        graph, number = store.graph(store.ids_in(part)[0]), split_images()[part][0]
        image = images[number] / 255
        regions = regionprops(plain_segments(image) + 1, image)
        expected = np.array([[r.intensity_mean] * 3 + [c / 28 for c in r.centroid] for r in regions], np.float32)
        assert graph.y == digits[number]
        assert not np.allclose(graph.x, expected)
        np.testing.assert_allclose(sorted(graph.x.tolist()), sorted(expected.tolist()), atol=1e-6)
        distances = np.array([math.dist(graph.x[u, 3:], graph.x[v, 3:]) for u, v in graph.edge_index.T])
        np.testing.assert_allclose(graph.edge_weight, np.exp(-distances / (0.1 * math.pi) ** 2), rtol=1e-4)


@pytest.mark.parametrize(("settings", "noisy"), [({}, {"test"}), ({"noisy_validation": True}, {"val", "test"})])
def test_noise_reaches_only_the_colours_of_the_noisy_parts(mirror, tmp_path, settings, noisy):
    clean, built = (list(source(**chosen).graphs(mirror, tmp_path)) for chosen in ({"noise": 0}, settings))
    for part in ("train", "val", "test", "id_test"):
        noise = np.vstack(
            [after.x - before.x for before, after in zip(clean, built, strict=True) if after.part == part]
        )
        assert not noise[:, 3:].any()
        if part in noisy:  # independent in each colour, and not clipped
            np.testing.assert_allclose(np.cov(noise[:, :3].T), 0.4**2 * np.eye(3), atol=0.03)
        else:
            assert not noise.any()


def test_a_graph_depends_on_the_seed_but_not_on_the_scale(mirror, tmp_path):
    def features(**settings):
        return {graph.x.tobytes() for graph in source(**settings).graphs(mirror, tmp_path)}

    whole = features()
    assert features(scale=0.001) < whole
    assert not features(seed=1) & whole


def test_an_interrupted_build_resumes_to_the_same_store(mirror, tmp_path, monkeypatch):
    def build(name):
        return write_store(tmp_path / name, source().schema(), source().graphs(mirror, tmp_path / f"{name}-scratch"))

    whole = build("whole")
    segmented = []

    def segment_but_fail_once(image):
        segmented.append(image)
        if len(segmented) == 50:
            raise KeyboardInterrupt
        return segment(image)

    monkeypatch.setattr(mnist75sp, "IMAGES_PER_SHARD", 20)
    monkeypatch.setattr(mnist75sp, "segment", segment_but_fail_once)
    with pytest.raises(KeyboardInterrupt):
        build("resumed")
    assert build("resumed").checksum == whole.checksum
    assert len(segmented) == 50 + (80 - 40)
