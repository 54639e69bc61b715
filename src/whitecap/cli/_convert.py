"""`whitecap convert`."""

from . import _source_options as options


def convert(
    source: options.InArgument,
    target: options.OutArgument,
    out_datatype: options.OutDatatypeOption = None,
    datatype: options.DatatypeOption = None,
    sample_rate: options.SampleRateOption = None,
    center: options.CenterOption = None,
) -> None:
    """Save a recording in another format or datatype."""
    from ._conversion import convert_file

    print(convert_file(options.Source(source, datatype, sample_rate, center), target, out_datatype))
