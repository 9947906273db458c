"""Our two backbones beside what users would pick instead."""
