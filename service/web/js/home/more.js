// What other features put on the first screen, under its lists.

/** Each is called whenever the screen is drawn. @type {(() => Child)[]} */
export const MORE = [];
