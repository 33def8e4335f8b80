//! Kernels that SP 800-22 and GM/T 0005 share.
