import tensorrt
import torch

device = torch.cuda.current_device()
