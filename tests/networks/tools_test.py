"""The parts of oreflow-tools that need no PyTorch."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np
from oreflow_tools.segmenter import augment, consensus, frames, sampling
from oreflow_tools.segmenter.fields import UNKNOWN, fields_of, standardised


def squares(side=128, cell=16):
    rows, columns = np.indices((side, side)) // cell
    return (1 + rows * (side // cell) + columns).astype(np.uint16)


class Fields(unittest.TestCase):
    def test_a_disc_is_a_cone_that_points_inward(self):
        y, x = np.indices((101, 101)) - 50
        out = np.hypot(x, y)
        froth, dome, right, down, known = fields_of((out <= 40).astype(np.uint16))
        np.testing.assert_array_equal(froth, out <= 40)
        np.testing.assert_allclose(dome, np.maximum(0, 1 - out / 40), atol=0.04)
        ring = (out > 10) & (out <= 40)
        np.testing.assert_allclose(right[ring], -x[ring] / out[ring], atol=0.01)
        np.testing.assert_allclose(down[ring], -y[ring] / out[ring], atol=0.01)
        self.assertTrue(known.all())

    def test_unknown_pixels_teach_nothing(self):
        labels = squares()
        labels[:16] = UNKNOWN
        self.assertFalse(fields_of(labels)[:, :16].any())

    def test_a_small_bubbles_pixels_weigh_more(self):
        small, large = (fields_of(squares(cell=cell))[4] for cell in (16, 64))
        np.testing.assert_allclose(small / large, 2, rtol=1e-5)

    def test_the_light_cancels(self):
        gray = (squares() * 4 - 4).astype(np.uint8)
        np.testing.assert_allclose(
            standardised(gray // 2), standardised(gray), atol=0.002
        )


class Augmentation(unittest.TestCase):
    def test_labels_stay_on_their_pixels(self):
        random = np.random.default_rng(1)
        labels = squares(cell=32)
        for side in (64, 192) * 20:
            gray, moved = augment.cropped(
                random, (labels * 15).astype(np.uint8), labels, side
            )
            known = moved != UNKNOWN
            self.assertEqual(gray.shape, (side, side))
            self.assertGreater(np.mean(gray[known] == moved[known] * 15), 0.85)

    def test_burst_bubbles_go_whole_from_picture_and_labels(self):
        random = np.random.default_rng(3)
        labels = squares()
        labels[:16] = UNKNOWN
        gone = 0
        for _ in range(20):
            picture, left = augment.burst(random, np.ones((128, 128)), labels)
            middles = left[8::16, 8::16]
            np.testing.assert_array_equal(left, middles.repeat(16, 0).repeat(16, 1))
            np.testing.assert_array_equal(left[:16], UNKNOWN)
            np.testing.assert_array_equal(picture[8::16, 8::16] < 0.8, middles == 0)
            gone += np.sum(middles == 0)
        self.assertGreater(gone, 20)

    def test_examples_leave_the_frame_as_it_was(self):
        random = np.random.default_rng(2)
        gray, labels = squares().astype(np.uint8), squares()
        for _ in range(200):
            self.assertTrue(
                np.isfinite(
                    fields_of(augment.example(random, gray, labels, 128)[1])
                ).all()
            )
        np.testing.assert_array_equal(gray, squares())
        np.testing.assert_array_equal(labels, squares())


class Sampling(unittest.TestCase):
    def test_sets_weigh_the_same_and_crops_suit_the_froth(self):
        fine, coarse = ((None, squares(256, cell)) for cell in (16, 128))
        chances = sampling.chances_of([[coarse], [], [fine, coarse]], (96, 288))
        for own, *others in chances.values():
            np.testing.assert_allclose((own, sum(others)), 0.5)
        self.assertGreater(chances[96][1], chances[96][2])
        self.assertLess(chances[288][1], chances[288][2])


class Consensus(unittest.TestCase):
    def test_keeps_what_most_views_see_and_doubts_the_rest(self):
        views = [squares(32) for _ in range(4)]
        views[0][:8, :16] = 9  # one view splits a bubble
        for view in views[:2]:
            view[16:] = 3  # half of them merge two
        result = consensus.agreed(views)
        self.assertEqual(len(np.unique(result[:16, :16])), 1)
        self.assertEqual(set(np.unique(result[:16])), {1, 2})
        self.assertTrue((result[16:] == UNKNOWN).all())

    def test_views_are_turned_back(self):
        gray = np.zeros((60, 100), np.uint8)
        gray[10:40, 20:50] = 255
        result = consensus.label_by_consensus(
            gray, lambda views: [(view > 127).astype(np.uint16) for view in views]
        )
        np.testing.assert_array_equal(result, gray > 0)


class Commands(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("images/a.jpg", squares().astype(np.uint8))

    def write(self, name, picture):
        (self.folder / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(self.folder / name), picture)

    def refuse(self, arguments, words):
        command = [sys.executable, "-m", "oreflow_tools", *arguments.split()]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(words, done.stderr)
        self.assertNotIn("Traceback", done.stderr)

    def test_a_plain_mask_is_numbered_by_its_pieces(self):
        mask = np.full((128, 128), 255, np.uint8)
        mask[:, 60] = 0
        self.write("labels/a.png", mask)
        [(_, labels)] = frames.read_labelled(
            self.folder / "images", self.folder / "labels"
        )
        self.assertEqual(list(labels[0, 59:62]), [1, 0, 2])

    def test_wrong_labels_are_named(self):
        train = "train-segmenter --images images --labels labels --output new.onnx"
        self.refuse(train, "labels is not a folder")
        self.write("labels/b.png", squares())
        self.refuse(train, "a.jpg has no label image")
        self.write("labels/a.png", squares(64))
        self.refuse(train, "differ in size")
        self.write("labels/a.png", np.zeros((128, 128, 3), np.uint8))
        self.refuse(train, "a.png is no label image")
        self.write("labels/a.png", np.zeros((128, 128), np.uint8))
        self.refuse(train, "hold no bubble")
        self.assertFalse((self.folder / "new.onnx").exists())

    def test_wrong_footage_is_named_and_no_model_is_overwritten(self):
        (self.folder / "old.onnx").write_text("kept")
        self.refuse("adapt-segmenter --input images --output old.onnx", "--force")
        self.refuse(
            "adapt-segmenter --input old.onnx --output new.onnx",
            "cannot be read as a video",
        )
        self.refuse(
            "adapt-segmenter --input images --output new.onnx --oreflow ./absent",
            "no program ./absent",
        )
        self.assertEqual((self.folder / "old.onnx").read_text(), "kept")


if __name__ == "__main__":
    unittest.main()
