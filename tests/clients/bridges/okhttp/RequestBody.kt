package okhttp3.RequestBody.Companion

import java.io.File
import okhttp3.MediaType
import okhttp3.RequestBody

fun ByteArray.toRequestBody(type: MediaType? = null): RequestBody = RequestBody.create(type, this)
fun String.toRequestBody(type: MediaType?): RequestBody = RequestBody.create(type, this)
fun File.asRequestBody(type: MediaType?): RequestBody = RequestBody.create(type, this)
