// Plays a whole game against three bots, with the generated client: `kotlin PlayKt URL`.

import java.io.IOException
import java.util.UUID
import java.util.concurrent.TimeUnit
import manille.client.apis.*
import manille.client.infrastructure.*
import manille.client.models.*

fun follow(games: GamesApi, first: View, choose: (View) -> Action): View {
    var view = first
    while (view.status == GameStatus.waiting || view.status == GameStatus.playing) {
        view = if (view.legalActions.isEmpty()) {
            retrying { games.getGame(view.id, after = view.version, wait = 25.0) }
        } else {
            val move = choose(view)
            val key = UUID.randomUUID().toString() // the same for every try
            retrying { games.act(view.id, move, idempotencyKey = key) }
        }
    }
    return view
}

fun <T> retrying(request: () -> T): T {
    repeat(5) { attempt ->
        try {
            return request()
        } catch (_: IOException) {
        } catch (_: ServerException) {
        } catch (refused: ClientException) {
            if (refused.statusCode != 429) throw refused
        }
        Thread.sleep(1000L shl attempt)
    }
    return request()
}

fun tell(event: Event) = when (event.type) {
    "CardPlayed" -> println("${event.seat} plays ${event.card}")
    "DealScored" -> println("deal ${event.deal}: ${event.score?.northSouth}-${event.score?.eastWest}")
    "GameEnded" -> println("${event.winner} win: ${event.reason}")
    else -> println("skipped ${event.type}")
}

fun main(args: Array<String>) {
    val url = args[0]
    ApiClient.builder.readTimeout(35, TimeUnit.SECONDS) // longer than a long poll
    ApiClient.accessToken = PlayersApi(url).createPlayer(SignUp(name = "Anaïs")).token
    val games = GamesApi(url)
    var view = games.createGame()
    games.takeSeat(view.id, Seat.north, seatRequest = SeatRequest())

    try {
        games.act(view.id, Action(ActionType.tap))
    } catch (refused: ClientException) {
        val body = (refused.response as ClientError<*>).body as String
        val problem = Serializer.gson.fromJson(body, Problem::class.java)
        println("refused with ${problem.status} ${problem.code}: ${problem.detail}")
    }

    for (seat in listOf(Seat.east, Seat.south, Seat.west)) {
        view = games.takeSeat(view.id, seat, seatRequest = SeatRequest(bot = KnownBotLevel.easy))
    }
    view = follow(games, view) { it.legalActions.random() }

    var told = 0
    while (told < view.version) {
        val entries = HistoryApi(url).listEvents(view.id, after = told).events
        entries.forEach { tell(it.event) }
        told = entries.last().version
    }
    println("game ${view.id} is ${view.status}")
}
