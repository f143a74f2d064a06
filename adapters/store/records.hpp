#pragma once

#include "adapters/store/secret_box.hpp"
#include "messages/catalog.hpp"

#include <map>
#include <string>
#include <string_view>

/// The store's keys and values, as docs/catalog.md gives them. They are spelt out here, and not
/// derived from the structs, so that no change to a struct can change the format unnoticed.
/// The decoders throw on a record that is not what they expect.
namespace fleetgate::records {

inline constexpr std::string_view format_version = "1";

inline constexpr std::string_view format_key = "format";
inline constexpr std::string_view key_check_key = "key-check";
inline constexpr std::string_view generation_key = "generation";
inline constexpr std::string_view registration_prefix = "registration/";
inline constexpr std::string_view components_prefix = "components/";
inline constexpr std::string_view content_prefix = "content/";
inline constexpr std::string_view prefix_owner_prefix = "prefix/";
inline constexpr std::string_view token_prefix = "token/";
inline constexpr std::string_view profile_prefix = "profile/";
inline constexpr std::string_view approved_prefix = "approved/";
inline constexpr std::string_view inventory_prefix = "inventory/";
inline constexpr std::string_view widget_prefix = "widget/";

/// These are no part of a generation; see `credential_store`.
inline constexpr std::string_view credentials_prefix = "credentials/";

std::string key(std::string_view prefix, std::string_view name);
std::string key(const listing_key& listed);

/// The generation record. It names every listing with its digests, so that damage can be traced to
/// a server.
struct manifest {
  std::uint64_t number = 0;
  std::string digest;
  std::map<listing_key, by_family<std::string>> listings;
};

std::string encode_manifest(const snapshot& catalog);
manifest decode_manifest(std::string_view record);

std::string encode(const registration& server, const secret_box& box);
registration decode_registration(std::string_view record, const secret_box& box);

/// Without the components' content, which is stored under its digest.
std::string encode(const listing& listed);
listing decode_listing(std::string_view record);

std::string encode(const token_record& token);
token_record decode_token(std::string_view record);

std::string encode(const profile& rules);
profile decode_profile(std::string_view record);

std::string encode(const std::set<std::string>& approved);
std::set<std::string> decode_approved(std::string_view record);

std::string encode(const widget& card);
widget decode_widget(std::string_view record);

/// In the form that a fleet file has, sealed.
std::string encode(const inventory& declared, const secret_box& box);
inventory_ptr decode_inventory(std::string_view record, const secret_box& box);

} // namespace fleetgate::records
