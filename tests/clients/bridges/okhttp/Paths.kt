package manille.client.apis

val okhttp3.HttpUrl.encodedPathSegments: List<String> get() = encodedPathSegments()
