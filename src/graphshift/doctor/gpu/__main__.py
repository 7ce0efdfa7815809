import argparse
import sys

import torch

from graphshift.doctor.findings import show
from graphshift.doctor.gpu.proof import prove

if __name__ == "__main__":  # the timing's own processes import this file too
    parser = argparse.ArgumentParser("python -m graphshift.doctor.gpu", description="Train every method on the GPU.")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu tries the check itself")
    parser.add_argument("--small", action="store_true", help="narrow networks and small batches")
    options = parser.parse_args()
    sys.exit(show(prove(torch.device(options.device), options.small)))
