"""Labelled text: readers, augmentation and generated examples."""
