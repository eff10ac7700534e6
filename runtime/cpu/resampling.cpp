// Moves an array between two grids in the processor's memory.
#include "runtime/cpu/resources.hpp"
#include "runtime/cpu/widest_vectors.hpp"
#include "runtime/exec/resampled_rows.hpp"

namespace paraiso::runtime {
namespace {

template <class T>
class CpuResampling final : public Resampling {
 public:
  CpuResampling(const Arrays& source, const Resources& target, const Stencils& taps, const Region& box)
      : source_(source),
        target_(target),
        taps_(taps),
        box_(box),
        resamplers_(target.threads.count(), RowResampler<T>(taps[0])) {}

  void run(int from, int to) override {
    const View source = source_.view(from, taps_[0][0].entries[0]);
    const View target = target_.arrays.view(to, box_.begin[0]);
    const Index rows = std::ssize(taps_[1]) * std::ssize(taps_[2]);
    const Index parts = target_.threads.parts_for(volume(box_) / 4);
    target_.threads.share(parts, [&](Index part, int thread) {
      run_rows(source, target, {rows * part / parts, rows * (part + 1) / parts}, resamplers_[thread]);
    });
  }

 private:
  PARAISO_WIDEST_VECTORS void run_rows(const View& source, const View& target, Interval own,
                                       RowResampler<T>& resampler) const {
    const Index stride = target_.arrays.stride(Pool::Real, 0);
    const auto row = [&](Index j, Index k) { return reinterpret_cast<const T*>(source.row(j, k)); };
    const Index height = std::ssize(taps_[1]);
    for (Index each = own.begin, j = each % height, k = each / height; each < own.end; ++each) {
      T* results = reinterpret_cast<T*>(target.row(box_.begin[1] + j, box_.begin[2] + k));
      resampler.run(taps_[1][j], taps_[2][k], row, stride, results + box_.begin[0] * stride);
      if (++j == height) std::tie(j, k) = std::pair(0, k + 1);
    }
  }

  const Arrays& source_;
  Resources target_;
  Stencils taps_;
  Region box_;
  std::vector<RowResampler<T>> resamplers_;  ///< By thread.
};

}  // namespace

std::unique_ptr<Resampling> make_cpu_resampling(const Arrays& source, const Resources& target,
                                                const Stencils& taps, const Region& box) {
  if (target.description.real_bytes == sizeof(float))
    return std::make_unique<CpuResampling<float>>(source, target, taps, box);
  return std::make_unique<CpuResampling<double>>(source, target, taps, box);
}

}  // namespace paraiso::runtime
