import { testAgreement } from "./testing/agreement";

testAgreement(25);
