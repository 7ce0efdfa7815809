"""Networks, trees and kernels as the stages see them: fit, predict, save, load."""
