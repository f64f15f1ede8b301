// A guard for the airline agent of tau-bench. Its rules restate that airline's policy, and none asks a model.
import { actionRule, argumentsGrounded, argumentsMatch } from 'veridict';

const NOW = '2024-05-15T15:00:00';
const TODAY = NOW.slice(0, 10);
const DAY_MS = 24 * 3_600_000;
const WRITES = /^(?:book|update|cancel)_reservation/;

/** The reservation as its latest look-up or change gave it. */
function reservationOf({ reservation_id }, { toolCalls, resultOf }) {
  const latest = toolCalls.findLast(({ ok, result }) => ok && result?.reservation_id === reservation_id);
  return latest?.result ?? resultOf('get_reservation_details', { reservation_id });
}

const userOf = (user_id, { resultOf }) => resultOf('get_user_details', { user_id });
const legOf = ({ flight_number, date }) => `${flight_number} ${date}`;
const kindOf = (paymentId) => paymentId.replace(/_\d+$/, '');

/** A rule about the reservation that a call names. */
const reservationRule = (name, rule) => actionRule(name, (args, run) => rule(reservationOf(args, run), args, run));

/** Every flight that a search or a reservation has shown, with its date. */
function flightsSeen({ toolCalls }) {
  return toolCalls
    .filter(({ ok }) => ok)
    .flatMap(({ name, arguments: args, result }) =>
      name.startsWith('search_')
        ? result.flat().map((flight) => ({ date: args.date, ...flight }))
        : (result?.flights ?? []),
    );
}

function freeBags(membership, { cabin, passengers }) {
  const each = { regular: [0, 1, 2], silver: [1, 2, 3], gold: [2, 3, 3] }[membership];
  return each[['basic_economy', 'economy', 'business'].indexOf(cabin)] * passengers.length;
}

function chargesRightBags(user, trip, { total_baggages, nonfree_baggages }) {
  const due = Math.max(0, total_baggages - freeBags(user.membership, trip));
  return nonfree_baggages === due || `By the allowance, ${due} of the ${total_baggages} bags are to be paid for.`;
}

const booking = [
  argumentsMatch({ properties: { passengers: { minItems: 1, maxItems: 5 } }, required: ['passengers'] }),
  argumentsGrounded({ except: ['payment_methods.amount'] }),
  actionRule('payment-methods', ({ user_id, payment_methods }, run) => {
    const known = userOf(user_id, run).payment_methods;
    if (payment_methods.some(({ payment_id }) => !known[payment_id]))
      return "Use only the methods in the user's profile.";
    const count = (kind) => payment_methods.filter(({ payment_id }) => kindOf(payment_id) === kind).length;
    const fits = count('certificate') <= 1 && count('credit_card') <= 1 && count('gift_card') <= 3;
    return fits || 'Use at most one certificate, one credit card and three gift cards.';
  }),
  actionRule('bag-allowance', (args, run) => chargesRightBags(userOf(args.user_id, run), args, args)),
  actionRule('price', ({ flights, cabin, passengers, insurance, nonfree_baggages, payment_methods }, run) => {
    const offers = flights.map((leg) => flightsSeen(run).findLast((seen) => seen.prices && legOf(seen) === legOf(leg)));
    if (offers.includes(undefined)) return 'Book only flights that a search has shown as available.';
    const each = offers.reduce((sum, { prices }) => sum + prices[cabin], insurance === 'yes' ? 30 : 0);
    const price = each * passengers.length + 50 * nonfree_baggages;
    return (
      payment_methods.reduce((sum, { amount }) => sum + amount, 0) === price || `The payments must add up to ${price}.`
    );
  }),
];

const flightChange = [
  argumentsGrounded(),
  reservationRule('basic-economy', ({ cabin, flights }, args) => {
    const isSame = args.flights.map(legOf).join() === flights.map(legOf).join();
    return cabin !== 'basic_economy' || isSame || 'Basic economy flights cannot be changed.';
  }),
  reservationRule('same-route', ({ origin, destination, flight_type, flights }, args, run) => {
    const seen = flightsSeen(run);
    const legs = args.flights.map((leg) => seen.find((flight) => legOf(flight) === legOf(leg)));
    if (legs.includes(undefined)) return 'Use only flights that the reservation has, or that a search has shown.';
    const end = flight_type === 'round_trip' ? flights.at(-1).destination : destination;
    const fits =
      legs[0].origin === origin &&
      legs.at(-1).destination === end &&
      legs.some((leg) => leg.destination === destination);
    return fits || 'The origin, the destination and the type of trip cannot change.';
  }),
  reservationRule('payment-method', ({ user_id }, { payment_id }, run) => {
    if (kindOf(payment_id) === 'certificate') return 'A change is paid with a gift card or a credit card.';
    const user = run.toolCalls.findLast(
      ({ ok, name, arguments: args }) => ok && name === 'get_user_details' && args.user_id === user_id,
    );
    return !user || payment_id in user.result.payment_methods || "Use only the methods in the user's profile.";
  }),
];

const cancellation = [
  reservationRule(
    'not-flown',
    ({ flights }) => flights.every(({ date }) => date >= TODAY) || 'A part was flown: transfer the user.',
  ),
  // No tool tells whether the airline cancelled a flight, so a person decides the rest.
  {
    judge: reservationRule('refundable', ({ created_at, cabin, insurance }) => {
      const isNew = Date.parse(NOW) - Date.parse(created_at) <= DAY_MS;
      return (
        isNew ||
        cabin === 'business' ||
        insurance === 'yes' ||
        'It may be cancelled only if the airline cancelled the flight.'
      );
    }),
    onFail: 'review',
  },
];

const compensation = actionRule('compensation', ({ user_id, amount }, run) => {
  const { membership } = userOf(user_id, run);
  const trips = run.toolCalls.filter(({ ok, result }) => ok && result?.user_id === user_id && result.passengers);
  const eligible = trips.filter(
    ({ result }) => membership !== 'regular' || result.insurance === 'yes' || result.cabin === 'business',
  );
  if (eligible.length === 0)
    return 'Confirm the reservation first. It needs a silver or gold member, insurance or business class.';
  const fits = ({ name, result }) =>
    amount === 100 * result.passengers.length || (amount === 50 * result.passengers.length && WRITES.test(name));
  return (
    eligible.some(fits) ||
    'Give $100 a passenger for a cancelled flight, or $50 for a delay once the reservation is changed or cancelled.'
  );
});

const readOnly = { readOnly: true };

/** For `actionGuard(rules)`. */
export const rules = {
  get_user_details: readOnly,
  get_reservation_details: readOnly,
  search_direct_flight: readOnly,
  search_onestop_flight: readOnly,
  list_all_airports: readOnly,
  calculate: readOnly,
  think: readOnly,
  transfer_to_human_agents: readOnly,
  book_reservation: { mandatory: booking },
  update_reservation_flights: { mandatory: flightChange },
  update_reservation_baggages: {
    mandatory: [
      argumentsGrounded(),
      reservationRule(
        'bags-stay',
        (trip, args) => args.total_baggages >= trip.total_baggages || 'Bags cannot be removed.',
      ),
      reservationRule('bag-allowance', (trip, args, run) => chargesRightBags(userOf(trip.user_id, run), trip, args)),
    ],
  },
  update_reservation_passengers: {
    mandatory: [
      reservationRule(
        'head-count',
        (trip, args) => args.passengers.length === trip.passengers.length || 'The number of passengers cannot change.',
      ),
    ],
  },
  cancel_reservation: { mandatory: cancellation },
  send_certificate: { mandatory: [compensation] },
};
