// What the package's riffle/_in_process/native.py calls. It is private to that file, and plain C so
// that one build serves every Python.
#include <riffle/plugin.hpp>

#include "cli/program.hpp"
#include "session.hpp"
#include "support/installation.hpp"

using riffle::guest::Session;

extern "C" {

/// First, and once.
RIFFLE_EXPORT void riffle_guest_locate(const char* prefix, const char* code) {
  riffle::host::installation().prefix = prefix;
  riffle::host::installation().code = code;
}

RIFFLE_EXPORT int riffle_guest_main(int count, char** words) {
  riffle::host::installation().command = words[0];
  return riffle::cli::run_program({words + 1, words + count});
}

RIFFLE_EXPORT Session* riffle_guest_new(void (*look_up)()) { return new Session(look_up); }
RIFFLE_EXPORT void riffle_guest_delete(Session* session) {
  session->close();
  delete session;
}
RIFFLE_EXPORT void riffle_guest_stop(Session* session) { session->stop(); }
RIFFLE_EXPORT const char* riffle_guest_news(Session* session) { return session->news(); }

RIFFLE_EXPORT void riffle_guest_open(Session* session, const char* request) {
  session->open(request);
}

/// Returns the length of the answers.
RIFFLE_EXPORT std::int64_t riffle_guest_proceed(Session* session, bool by_item) {
  session->proceed(by_item);
  return std::ssize(session->answers());
}
RIFFLE_EXPORT const void* riffle_guest_answers(const Session* session) {
  return session->answers().data();
}

}  // extern "C"
