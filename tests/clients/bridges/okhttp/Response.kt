package manille.client.infrastructure

val okhttp3.Response.code get() = code()
val okhttp3.Response.body get() = body()
val okhttp3.Response.headers get() = headers()
val okhttp3.Response.message: String get() = message()
