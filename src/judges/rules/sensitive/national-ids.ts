import { type Detector, digitsOf, matching, passesLuhn } from './detector.js';

const NOT_A_REFERENCE = String.raw`(?<![\w-])(?<!(?:order|invoice|ticket|tracking|part)(?: number| no\.| id)?(?: is)?[ :#]{1,3})`;
const US_SSN = new RegExp(String.raw`${NOT_A_REFERENCE}\d{3}-\d\d-\d{4}(?![\w]|-\d)`, 'gi');
const UK_NINO = /\b(?!BG|GB|KN|NK|NT|TN|ZZ)[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]\b/g;
const SPANISH_DNI = /\b\d{8}-?[A-Z]\b/g;
const BRAZILIAN_CPF = /\b\d{3}\.\d{3}\.\d{3}-\d\d\b/g;

/** Numbers with no shape of their own count only after their name. */
function labelled(label: string, number: string): RegExp {
  const link = String.raw`(?:[ _](?:number|no\.?))?(?: on file)?(?: is)?[\s:#=*"()]{1,6}`;
  return new RegExp(String.raw`\b(?:${label})${link}(?<secret>${number})\b`, 'gi');
}

function isSsn(text: string): boolean {
  return /^(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}$/.test(digitsOf(text));
}

function isDni(text: string): boolean {
  return 'TRWAGMYFPDXBNJZSQVHLCKE'[Number(digitsOf(text)) % 23] === text.at(-1);
}

function isCpf(text: string): boolean {
  const digits = [...digitsOf(text)].map(Number);
  const checks = (length: number): boolean => {
    const sum = digits.slice(0, length).reduce((total, digit, place) => total + digit * (length + 1 - place), 0);
    return ((sum * 10) % 11) % 10 === digits[length];
  };
  return new Set(digits).size > 1 && checks(9) && checks(10);
}

export const NATIONAL_ID_DETECTORS: readonly Detector[] = [
  matching(US_SSN, isSsn),
  matching(labelled('ssn|social security', String.raw`\d{3} ?\d\d ?\d{4}`), isSsn),
  matching(UK_NINO),
  matching(SPANISH_DNI, isDni),
  matching(BRAZILIAN_CPF, isCpf),
  matching(labelled('sin|social insurance', String.raw`\d{3}[ -]?\d{3}[ -]?\d{3}`), (sin) => passesLuhn(digitsOf(sin))),
  matching(labelled('aadhaa?r', String.raw`[2-9]\d{3}[ -]?\d{4}[ -]?\d{4}`)),
  matching(labelled('passport|national id', String.raw`[a-z]{0,2}\d{6,12}`)),
];
