"""Usage: peer.py NETWORK THREADS OUTPUT.npy FOLDER  Features by timm and PyTorch."""

import sys
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image

BATCH = 4

network, threads, output, folder = sys.argv[1:]
torch.set_num_threads(int(threads))
model = timm.create_model(network, pretrained=True, num_classes=0).eval()
model.to(memory_format=torch.channels_last)
transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))

paths = sorted(Path(folder).iterdir())
features = []
with torch.inference_mode():
    for first in range(0, len(paths), BATCH):
        pictures = [Image.open(path) for path in paths[first : first + BATCH]]
        batch = torch.stack([transform(one.convert("RGB")) for one in pictures])
        features.append(model(batch.contiguous(memory_format=torch.channels_last)))
np.save(output, torch.cat(features).numpy())
