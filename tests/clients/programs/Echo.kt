// Reads lines of "Model JSON" into the generated models, and writes each as the client would send it.

package echo

import manille.client.infrastructure.Serializer.gson

fun main() = System.`in`.bufferedReader().forEachLine { line ->
    val (name, json) = line.split(" ", limit = 2)
    println(gson.toJson(gson.fromJson(json, Class.forName("manille.client.models.$name"))))
}
