// A SoapySDR driver that plays back the faults in its `script` argument, and touches no hardware.
// Sample k has the value k - ki. Steps are joined by '/':
//   4    four samples, in reads as short as the caller's       -4   that return code
//   s9   nine samples vanish                                   a4   four samples, flagged as ending abruptly
// `stamps=each` dates every read, and `stamps=step` repeats a step's first date. `deaf=NAME` ignores a
// setting.
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Registry.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <deque>
#include <sstream>
#include <thread>

namespace {
using SoapySDR::Kwargs;

class Scripted : public SoapySDR::Device {
    Kwargs args;
    std::deque<std::string> steps;
    long long next = 0, step_start = 0, left = 0;
    bool abrupt = false, automatic = false;
    double rate = 1e6, frequency = 0, gain = 0, ppm = 0;
    std::string antenna = "A";

    template <class T> void take(const char* name, T& setting, T value) {
        if (args["deaf"] != name) setting = value;
    }

  public:
    explicit Scripted(const Kwargs& given) : args(given) {
        std::istringstream script(args["script"]);
        for (std::string step; std::getline(script, step, '/');) steps.push_back(step);
    }

    size_t getNumChannels(int) const override { return 1; }
    SoapySDR::RangeList getSampleRateRange(int, size_t) const override { return {{1e3, 1e7}}; }
    void setSampleRate(int, size_t, double value) override { take("rate", rate, std::floor(value)); }
    double getSampleRate(int, size_t) const override { return rate; }
    void setFrequency(int, size_t, double value, const Kwargs&) override {
        frequency = std::floor(value / 10) * 10;
    }
    double getFrequency(int, size_t) const override { return frequency; }
    bool hasGainMode(int, size_t) const override { return true; }
    void setGainMode(int, size_t, bool value) override { automatic = value; }
    bool getGainMode(int, size_t) const override { return automatic; }
    SoapySDR::Range getGainRange(int, size_t) const override { return {0, 50}; }
    void setGain(int, size_t, double value) override { take("gain", gain, value); }
    double getGain(int, size_t) const override { return gain; }
    bool hasFrequencyCorrection(int, size_t) const override { return true; }
    void setFrequencyCorrection(int, size_t, double value) override { take("ppm", ppm, value); }
    double getFrequencyCorrection(int, size_t) const override { return ppm; }
    std::vector<std::string> listAntennas(int, size_t) const override { return {"A", "B"}; }
    void setAntenna(int, size_t, const std::string& value) override { take("antenna", antenna, value); }
    std::string getAntenna(int, size_t) const override { return antenna; }

    SoapySDR::Stream* setupStream(int, const std::string&, const std::vector<size_t>&,
                                  const Kwargs&) override {
        return reinterpret_cast<SoapySDR::Stream*>(this);
    }
    int activateStream(SoapySDR::Stream*, int, long long, size_t) override { return 0; }

    int readStream(SoapySDR::Stream*, void* const* buffers, size_t room, int& flags, long long& time,
                   long timeout) override {
        while (left == 0) {
            if (steps.empty()) {
                std::this_thread::sleep_for(std::chrono::microseconds(timeout));
                return SOAPY_SDR_TIMEOUT;
            }
            const std::string step = steps.front();
            steps.pop_front();
            if (step[0] == '-') return std::stoi(step);
            abrupt = step[0] == 'a';
            (step[0] == 's' ? next : left) += std::stoll(step.substr(abrupt || step[0] == 's'));
            step_start = next;
        }
        const long long count = std::min<long long>(left, room);
        time = 5'000'000'000 + std::llround((args["stamps"] == "step" ? step_start : next) * 1e9 / rate);
        auto* samples = static_cast<std::complex<float>*>(buffers[0]);
        for (long long k = 0; k < count; ++k, ++next) samples[k] = {float(next), -float(next)};
        left -= count;
        flags =
            (args["stamps"].empty() ? 0 : SOAPY_SDR_HAS_TIME) | (abrupt && !left ? SOAPY_SDR_END_ABRUPT : 0);
        return count;
    }
};

SoapySDR::Registry registry(
    "scripted", [](const Kwargs&) { return SoapySDR::KwargsList(); },
    [](const Kwargs& args) -> SoapySDR::Device* { return new Scripted(args); }, SOAPY_SDR_ABI_VERSION);
} // namespace
