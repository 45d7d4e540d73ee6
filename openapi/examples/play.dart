// Plays a whole game against three bots, with the generated client: `dart play.dart URL`.

import 'dart:convert';
import 'dart:math';

import 'package:manille_client/api.dart';

Future<View> follow(GamesApi games, View view, Future<Action> Function(View) choose) async {
  while (view.status == GameStatus.waiting || view.status == GameStatus.playing) {
    if (view.legalActions.isEmpty) {
      view = await retrying(() => games.getGame(view.id, after: view.version, wait: 25));
    } else {
      final move = await choose(view);
      final key = base64Url.encode([for (var i = 0; i < 18; i++) Random.secure().nextInt(256)]);
      view = await retrying(() => games.act(view.id, move, idempotencyKey: key));
    }
  }
  return view;
}

Future<View> retrying(Future<View?> Function() request) async {
  for (var attempt = 0; ; attempt++) {
    try {
      return (await request())!;
    } on ApiException catch (failed) {
      final lost = failed.innerException != null; // its `code` is then 400
      if (attempt == 5 || !(lost || failed.code == 429 || failed.code >= 500)) rethrow;
      await Future.delayed(Duration(seconds: 1 << attempt));
    }
  }
}

String told(Event event) => switch (event.type) {
  'CardPlayed' => '${event.seat} plays ${event.card}',
  'DealScored' => 'deal ${event.deal}: ${event.score?.northSouth}-${event.score?.eastWest}',
  'GameEnded' => '${event.winner} win: ${event.reason}',
  _ => 'skipped ${event.type}',
};

Future<void> main(List<String> args) async {
  final client = ApiClient(basePath: args[0]);
  final me = await PlayersApi(client).createPlayer(SignUp(name: 'Anaïs'));
  client.addDefaultHeader('Authorization', 'Bearer ${me!.token}');
  final games = GamesApi(client);
  var view = (await games.createGame(newGame: NewGame(rules: HouseRules(target: 101))))!;
  await games.takeSeat(view.id, Seat.north, seatRequest: SeatRequest());

  try {
    await games.act(view.id, Action(type: ActionType.tap));
  } on ApiException catch (refused) {
    final problem = Problem.fromJson(jsonDecode(refused.message!))!;
    print('refused with ${problem.status} ${problem.code}: ${problem.detail}');
  }

  for (final seat in [Seat.east, Seat.south, Seat.west]) {
    final bot = SeatRequest(bot: KnownBotLevel.easy);
    view = (await games.takeSeat(view.id, seat, seatRequest: bot))!;
  }
  view = await follow(games, view, (view) async => ([...view.legalActions]..shuffle()).first);

  for (var version = 0; version < view.version;) {
    for (final entry in (await HistoryApi(client).listEvents(view.id, after: version))!.events) {
      print(told(entry.event));
      version = entry.version;
    }
  }
  print('game ${view.id} is ${view.status}');
  client.client.close();
}
