package device

// A daemon that launchd starts answers for its own use of the microphone, and macOS asks the owner only on behalf of a
// program whose Info.plist says why. A bare binary keeps that list in its __TEXT,__info_plist section.
//
// The linker's -sectcreate would make the same section of a file, but cgo refuses that flag if the path of the
// checkout has a comma, an apostrophe or a parenthesis.

/*
#define INFO_PLIST \
	"<?xml version='1.0' encoding='UTF-8'?>\n" \
	"<plist version='1.0'><dict>\n" \
	"<key>CFBundleIdentifier</key><string>teamroom.daemon</string>\n" \
	"<key>CFBundleName</key><string>teamroom</string>\n" \
	"<key>CFBundleInfoDictionaryVersion</key><string>6.0</string>\n" \
	"<key>NSMicrophoneUsageDescription</key><string>teamroom sends your voice to the people in a call that you join.</string>\n" \
	"</dict></plist>\n"

// The length leaves out the string's closing zero, which is no XML.
__attribute__((used, section("__TEXT,__info_plist")))
const char teamroom_info_plist[sizeof(INFO_PLIST) - 1] = INFO_PLIST;
*/
import "C"
