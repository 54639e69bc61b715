"""Reconstructs a CT slice by SART. `rotate` projects, and its gradient projects back.

    python examples/ct_reconstruction.py [picture.png]

It needs torch and Matplotlib, and runs on the GPU if there is one.
"""

import argparse

import torch

from whitecap import ndimage

# The density that each ellipse adds, its centre, its half axes and its tilt in degrees.
ELLIPSES = [
    (1.0, (0, 0), (0.90, 0.72), 0),
    (-0.75, (0, 0), (0.83, 0.66), 0),
    (-0.2, (-0.05, -0.2), (0.34, 0.11), 15),
    (-0.2, (-0.05, 0.2), (0.3, 0.1), -20),
    (0.2, (-0.52, 0), (0.14, 0.22), 0),
    (0.35, (0.5, 0.25), (0.07, 0.07), 0),
    (0.35, (0.6, 0), (0.04, 0.04), 0),
    (0.35, (0.55, -0.2), (0.02, 0.02), 0),
]


def phantom(size: int, device: str) -> torch.Tensor:
    steps = torch.linspace(-1, 1, size, device=device)
    image = torch.zeros(size, size, device=device)
    for density, (top, left), (height, width), tilt in ELLIPSES:
        places = (steps[:, None] - top + 1j * (steps - left)) * 1j ** (-tilt / 90)
        image += density * ((places.real / height) ** 2 + (places.imag / width) ** 2 <= 1)
    return ndimage.gaussian_filter(image, 0.6)


def project(image: torch.Tensor, angle: float) -> torch.Tensor:
    """What a row of detectors sees of parallel rays."""
    return ndimage.rotate(image, angle, reshape=False, order=1).sum(0)


def sart(sinogram: torch.Tensor, angles: list[float], sweeps: int) -> torch.Tensor:
    """Each view spreads its error back along its rays. Nothing in the loop visits the host."""
    size = sinogram.shape[1]
    image = sinogram.new_zeros(size, size)
    lengths = [project(torch.ones_like(image), angle).clamp(min=1) for angle in angles]
    # Successive views should differ much, so they go in golden-ratio order.
    order = sorted(range(len(angles)), key=lambda view: view * 0.618034 % 1)
    for view in order * sweeps:
        seen = project(image.requires_grad_(), angles[view])
        error = (sinogram[view] - seen.detach()) / lengths[view]
        (correction,) = torch.autograd.grad(seen, image, error, retain_graph=True)
        (coverage,) = torch.autograd.grad(seen.sum(), image)
        image = (image.detach() + correction / coverage.clamp(min=1e-3)).clamp(min=0)
    return image


def scan(image: torch.Tensor, views: int) -> tuple[torch.Tensor, list[float]]:
    angles = [180 * view / views for view in range(views)]
    return torch.stack([project(image, angle) for angle in angles]), angles


def main(arguments: list[str] | None = None) -> None:
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("picture", nargs="?", default="ct_reconstruction.png")
    parser.add_argument("--size", type=int, default=256, help="pixels along each side")
    parser.add_argument("--views", type=int, default=120)
    parser.add_argument("--sweeps", type=int, default=4, help="passes over all views")
    options = parser.parse_args(arguments)

    truth = phantom(options.size, "cuda" if torch.cuda.is_available() else "cpu")
    sinogram, angles = scan(truth, options.views)
    image = sart(sinogram, angles, options.sweeps)
    summary = f"SART: error {(image - truth).norm() / truth.norm():.1%}"
    print(f"{summary}, on {image.device}")

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = {
        "Phantom": truth,
        f"Sinogram of {options.views} views": sinogram / sinogram.max(),
        summary: image,
    }
    for axes, (title, values) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        axes.imshow(values.cpu().numpy(), cmap="gray", vmin=0, vmax=1, extent=(0, 1, 0, 1))
        axes.set(title=title, xticks=[], yticks=[])
    figure.savefig(options.picture, dpi=70)


if __name__ == "__main__":
    main()
