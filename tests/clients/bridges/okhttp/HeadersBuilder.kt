// The package in Headers.kt hides the classes inside `Headers` from an import.
package okhttp3.Headers

import okhttp3.Headers

typealias Builder = Headers.Builder
