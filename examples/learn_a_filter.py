"""Learns an unknown filter and resampler from their input and output, on the GPU if there is one.

python examples/learn_a_filter.py
"""

import torch

import whitecap as wc

UP, DOWN = 3, 2
RESONANCE = wc.signal.tf2sos(*wc.signal.iirpeak(0.2, 3))
LOW_PASS = wc.signal.firwin(31, 0.2, window="hann")


def unknown(x: torch.Tensor) -> torch.Tensor:
    """The system to identify. Training sees only its output."""
    return wc.signal.resample_poly(wc.signal.sosfilt(RESONANCE, x), UP, DOWN, axis=-1, window=LOW_PASS)


def learn(device: str, steps: int = 400) -> torch.nn.Sequential:
    model = torch.nn.Sequential(
        wc.nn.SOS(wc.signal.butter(2, 0.5, output="sos")),  # it stays stable whatever the optimiser does
        wc.nn.ResamplePoly(UP, DOWN, window=wc.signal.firwin(31, 1 / UP)),
    ).to(device)
    rates = [{"params": model[0].parameters(), "lr": 0.1}, {"params": model[1].parameters(), "lr": 0.005}]
    optimiser = torch.optim.Adam(rates, betas=(0.9, 0.9))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        x = torch.randn(4, 2048, device=device)
        optimiser.zero_grad()
        (model(x) - unknown(x)).square().mean().backward()
        optimiser.step()
        schedule.step()
    return model


@torch.no_grad()
def error_in_db(model: torch.nn.Module, device: str) -> float:
    """On a signal that training has not seen, against the power of the output."""
    x = torch.randn(20_000, device=device)
    y = unknown(x)
    return 10 * ((model(x) - y).square().sum() / y.square().sum()).log10().item()


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    print(f"Error before training: {error_in_db(learn(device, steps=0), device):.0f} dB")
    model = learn(device)
    print(f"Error after training on {device}: {error_in_db(model, device):.0f} dB")
    for name, sos in (("Learnt", model[0].sos), ("True", RESONANCE)):
        print(f"{name} feedback coefficients: {sos[0, 4]:.3f}, {sos[0, 5]:.3f}")


if __name__ == "__main__":
    main()
