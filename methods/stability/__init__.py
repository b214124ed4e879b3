"""The Schur-Takagi stability test of Shah and Saligrama.

With T(v) the lower-triangular Toeplitz matrix of v, γ is the squared gain of the smallest stable,
causal system that maps one series to the other. It stays under ‖G‖∞² in the true direction, and
grows without bound in the other if the inverse system is unstable.
"""
