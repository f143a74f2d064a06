#include "adapters/io/address_class.hpp"

#include <boost/url/ipv4_address.hpp>
#include <boost/url/ipv6_address.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace fleetgate {
namespace {

/// The first 32 bits of an address of either kind, and how many of them count.
struct network {
  std::uint32_t start;
  unsigned bits;

  [[nodiscard]] bool holds(std::uint32_t address) const {
    return (address ^ start) >> (32 - bits) == 0;
  }
};

constexpr std::uint32_t ipv4(std::uint32_t a, std::uint32_t b = 0, std::uint32_t c = 0,
                             std::uint32_t d = 0) {
  return (a << 24U) | (b << 16U) | (c << 8U) | d;
}

/// IANA's special-purpose blocks, multicast and the reserved rest, and Azure's host address.
constexpr auto special_ipv4 = std::to_array<network>({{ipv4(0), 8},
                                                      {ipv4(10), 8},
                                                      {ipv4(100, 64), 10},
                                                      {ipv4(127), 8},
                                                      {ipv4(168, 63, 129, 16), 32},
                                                      {ipv4(169, 254), 16},
                                                      {ipv4(172, 16), 12},
                                                      {ipv4(192, 0, 0), 24},
                                                      {ipv4(192, 0, 2), 24},
                                                      {ipv4(192, 88, 99), 24},
                                                      {ipv4(192, 168), 16},
                                                      {ipv4(198, 18), 15},
                                                      {ipv4(198, 51, 100), 24},
                                                      {ipv4(203, 0, 113), 24},
                                                      {ipv4(224), 3}});

constexpr network global_ipv6{0x2000'0000, 3};
/// Protocol assignments with Teredo, documentation, and 6to4.
constexpr auto special_ipv6 = std::to_array<network>(
    {{0x2001'0000, 23}, {0x2001'0db8, 32}, {0x2002'0000, 16}, {0x3fff'0000, 20}});

bool is_in_none(const auto& networks, std::uint32_t address) {
  return std::ranges::none_of(networks, [&](const network& block) { return block.holds(address); });
}

} // namespace

bool is_public_address(std::string_view address) {
  if (const auto four = boost::urls::parse_ipv4_address(address))
    return is_in_none(special_ipv4, four->to_uint());
  const auto six = boost::urls::parse_ipv6_address(address);
  if (!six)
    return false;
  const auto bytes = six->to_bytes();
  const auto word = [&](std::size_t index) {
    return ipv4(bytes.at(4 * index), bytes.at((4 * index) + 1), bytes.at((4 * index) + 2),
                bytes.at((4 * index) + 3));
  };
  const bool is_nat64 = word(0) == 0x0064'ff9b && word(1) == 0 && word(2) == 0;
  if (is_nat64 || six->is_v4_mapped())
    return is_in_none(special_ipv4, word(3));
  return global_ipv6.holds(word(0)) && is_in_none(special_ipv6, word(0));
}

} // namespace fleetgate
